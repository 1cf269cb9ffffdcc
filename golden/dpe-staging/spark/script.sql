-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Accounts` as
select
  `Id__c` as `Id`,
  `Name__c` as `Name`,
  `ParentId__c` as `ParentId`
from `Account_Home__dll`;

create or replace temporary view `Add_To_Dataset_Stage` as
select
  *,
  1 as `Staging_Group`
from `Accounts`;

create or replace temporary view `Add_To_Dataset_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Add_To_Dataset_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Insert_Cases_Stage` as
select
  *,
  1 as `Staging_Group`,
  current_timestamp() as `Staged_At`
from `Accounts`;

create or replace temporary view `Insert_Cases_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Insert_Cases_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Insert_Comments_Stage` as
select
  *,
  1 as `Staging_Group`,
  current_timestamp() as `Staged_At`
from `Accounts`;

create or replace temporary view `Insert_Comments_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Insert_Comments_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `Refunds` as
select *
from `Gifts`
where `Amount` < 0;

create or replace temporary view `Prune_Gifts_Stage` as
select
  *,
  1 as `Staging_Group`,
  current_timestamp() as `Staged_At`
from `Refunds`;

create or replace temporary view `Prune_Gifts_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Prune_Gifts_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Touch_Totals_Stage` as
select
  *,
  1 as `Staging_Group`,
  current_timestamp() as `Staged_At`
from `Gifts`;

create or replace temporary view `Touch_Totals_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Touch_Totals_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Update_Accounts_Stage` as
select
  *,
  1 as `Staging_Group`,
  current_timestamp() as `Staged_At`
from `Accounts`;

create or replace temporary view `Update_Accounts_Stage_2` as
select
  *,
  string(row_number() over ordered) as `Staging_Key`
from `Update_Accounts_Stage`
window ordered as (partition by `Staging_Group` order by `Staging_Group` asc);

create or replace temporary view `Names__dll` as
select
  `Name` as `Name__c`,
  `Staging_Key` as `Staging_Key__c`
from `Add_To_Dataset_Stage_2`;

create or replace temporary view `input_Insert_Cases__dll` as
select
  `Id` as `AccountId__c`,
  `Name` as `Subject__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Insert_Cases_Stage_2`;

create or replace temporary view `input_Insert_Comments__dll` as
select
  `Name` as `CommentBody__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Insert_Comments_Stage_2`;

create or replace temporary view `input_Prune_Gifts__dll` as
select
  `Id` as `Id_c__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Prune_Gifts_Stage_2`;

create or replace temporary view `input_Touch_Totals__dll` as
select
  `Id` as `Id_c__c`,
  `Amount` as `Amount_c__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Touch_Totals_Stage_2`;

create or replace temporary view `input_Update_Accounts__dll` as
select
  `Id` as `Id__c`,
  `Name` as `Description__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Update_Accounts_Stage_2`;
