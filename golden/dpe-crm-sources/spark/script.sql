-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Accounts` as
select
  `Id__c` as `Id`,
  `Name__c` as `Name`,
  `IsDeleted__c` as `IsDeleted_c`,
  `LastActivityDate__c` as `LastActivityDate_c`,
  `Joined_c__c` as `Joined`,
  `Active_c__c` as `Active_c_c`,
  `Tier_c__c` as `Tier`,
  `AnnualRevenue__c` as `AnnualRevenue`,
  `OwnerId__c` as `OwnerId`,
  `Region_c__c` as `Region_c`
from `Account_Home__dll`;

create or replace temporary view `Accounts_Types` as
select
  *,
  `IsDeleted_c` = 'true' as `IsDeleted`,
  to_date(`LastActivityDate_c`) as `LastActivityDate`,
  string(`Active_c_c`) as `Active`
from `Accounts`;

create or replace temporary view `Accounts_Types_2` as
select
  `Id`,
  `Name`,
  `Joined`,
  `Tier`,
  `AnnualRevenue`,
  `OwnerId`,
  `Region_c`,
  `IsDeleted`,
  `LastActivityDate`,
  `Active`
from `Accounts_Types`;

create or replace temporary view `Accounts_Owner` as
select
  `Id__c` as `Id`,
  `Name__c` as `Owner_Name`,
  `ManagerId__c` as `ManagerId`
from `User_Home__dll`;

create or replace temporary view `Accounts_Owner_Join` as
select
  l.`Id`,
  l.`Name`,
  l.`IsDeleted`,
  l.`LastActivityDate`,
  l.`Joined`,
  l.`Active`,
  l.`Tier`,
  l.`AnnualRevenue`,
  l.`Region_c`,
  r.`Owner_Name`,
  r.`ManagerId`
from `Accounts_Types_2` l
left join `Accounts_Owner` r
  on l.`OwnerId` = r.`Id`;

create or replace temporary view `Accounts_Owner_Manager` as
select
  `Id__c` as `Id`,
  `Name__c` as `Owner_Manager_Name`
from `User_Home__dll`;

create or replace temporary view `Accounts_Owner_Manager_Join` as
select
  l.`Id`,
  l.`Name`,
  l.`IsDeleted`,
  l.`LastActivityDate`,
  l.`Joined`,
  l.`Active`,
  l.`Tier`,
  l.`AnnualRevenue`,
  l.`Region_c`,
  l.`Owner_Name`,
  r.`Owner_Manager_Name`
from `Accounts_Owner_Join` l
left join `Accounts_Owner_Manager` r
  on l.`ManagerId` = r.`Id`;

create or replace temporary view `Accounts_Region_r` as
select
  `Id__c` as `Id`,
  `Name__c` as `Region_Name`
from `Region_c_Home__dll`;

create or replace temporary view `Accounts_Region_r_Join` as
select
  l.`Id`,
  l.`Name`,
  l.`IsDeleted`,
  l.`LastActivityDate`,
  l.`Joined`,
  l.`Active`,
  l.`Tier`,
  l.`AnnualRevenue`,
  l.`Owner_Name`,
  l.`Owner_Manager_Name`,
  r.`Region_Name`
from `Accounts_Owner_Manager_Join` l
left join `Accounts_Region_r` r
  on l.`Region_c` = r.`Id`;

create or replace temporary view `Current` as
select *
from `Accounts_Region_r_Join`
where not `IsDeleted` and (`Active` = 'true' or `AnnualRevenue` > 0);

create or replace temporary view `Targets` as
select
  `Tier__c` as `Target_Tier`,
  `Goal__c` as `Goal`
from `Targets__dll`;

create or replace temporary view `With_Goals` as
select
  l.`Id`,
  l.`Tier`,
  l.`LastActivityDate`,
  l.`Joined`,
  l.`Owner_Name`,
  l.`Owner_Manager_Name`,
  l.`Region_Name`,
  r.`Goal`
from `Current` l
left join `Targets` r
  on l.`Tier` = r.`Target_Tier`;

create or replace temporary view `Write_Dataset_Stage` as
select
  *,
  1 as `Staging_Group`
from `With_Goals`;

create or replace temporary view `Write_Dataset_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Write_Dataset_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Account_Goals__dll` as
select
  `Id` as `Id__c`,
  `Tier` as `Tier__c`,
  `LastActivityDate` as `LastActivityDate__c`,
  `Joined` as `Joined__c`,
  `Owner_Name` as `Owner_Name__c`,
  `Owner_Manager_Name` as `Owner_Manager_Name__c`,
  `Region_Name` as `Region_Name__c`,
  `Goal` as `Goal__c`,
  `Staging_Key` as `Staging_Key__c`
from `Write_Dataset_Stage_2`;
