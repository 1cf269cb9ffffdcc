-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Accounts` as
select
  `Id__c` as `Id`,
  `Name__c` as `Name`
from `Account_Home__dll`;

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

create or replace temporary view `input_Update_Accounts__dll` as
select
  `Id` as `Id__c`,
  `Name` as `Name__c`,
  `Staged_At` as `Staged_At__c`,
  `Staging_Key` as `Staging_Key__c`
from `Update_Accounts_Stage_2`;
